-- Format 1 of catalog.sqlite. docs/architecture.md explains the tables.

-- Counts write transactions. A sample carries the revision that last changed how it is shown.
CREATE TABLE revision (number INTEGER NOT NULL);
INSERT INTO revision VALUES (0);

CREATE TABLE classes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    merged_into INTEGER REFERENCES classes
);
INSERT INTO classes (id, name) VALUES (0, 'other');

CREATE TABLE videos (
    id TEXT PRIMARY KEY,            -- the hash of the content
    path TEXT NOT NULL,             -- from the project if inside it, else absolute
    size INTEGER NOT NULL,
    modified_ns INTEGER NOT NULL,
    fps REAL,                       -- of a folder of frames, which has no clock of its own
    status TEXT NOT NULL,           -- partial, ok, damaged, nobody or removed
    outcome TEXT NOT NULL,          -- once it is read to the end: its status as soon as it is grouped too
    note TEXT NOT NULL DEFAULT '',
    kind TEXT NOT NULL,
    licence TEXT NOT NULL DEFAULT '',
    stated_group TEXT,
    stated_block_s REAL,
    pinned_split TEXT,
    group_name TEXT NOT NULL,       -- derived from stated groups and merges, as are the next two
    group_stated INTEGER NOT NULL DEFAULT 0,
    block_s REAL,
    width INTEGER NOT NULL,
    height INTEGER NOT NULL,
    duration_s REAL NOT NULL DEFAULT 0,
    frames INTEGER NOT NULL DEFAULT 0,
    shots INTEGER NOT NULL DEFAULT 0,
    detector TEXT NOT NULL,
    max_per_hour INTEGER,
    sliced_with TEXT NOT NULL DEFAULT ''   -- the sampling and crop settings of its samples
);
CREATE INDEX videos_by_path ON videos (path);

-- The group, kind and so on that an ingest last gave a video. Giving the same again leaves a person's correction alone.
CREATE TABLE statements (
    video_id TEXT PRIMARY KEY REFERENCES videos,
    columns TEXT NOT NULL           -- JSON
);

-- The stretches in which a video is read and committed, so that a long one can resume.
CREATE TABLE parts (
    video_id TEXT NOT NULL REFERENCES videos,
    start_s REAL NOT NULL,
    frame_times BLOB NOT NULL,
    fingerprint BLOB NOT NULL,
    PRIMARY KEY (video_id, start_s)
);

CREATE TABLE merges (
    video_id TEXT NOT NULL REFERENCES videos,
    other_id TEXT NOT NULL REFERENCES videos,
    reason TEXT NOT NULL,           -- copy, scene or name
    undone INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (video_id, other_id, reason)
);

CREATE TABLE tracks (
    id TEXT PRIMARY KEY,
    video_id TEXT NOT NULL REFERENCES videos,
    number INTEGER NOT NULL,        -- from 1 in each video
    shot INTEGER NOT NULL,
    start_s REAL NOT NULL,
    end_s REAL NOT NULL,
    retired INTEGER NOT NULL DEFAULT 0,
    content_box TEXT NOT NULL,      -- JSON: its shot's picture without black bars
    instants BLOB NOT NULL
);
CREATE INDEX tracks_by_video ON tracks (video_id, number);

CREATE TABLE samples (
    id TEXT PRIMARY KEY,
    video_id TEXT NOT NULL REFERENCES videos,
    track_id TEXT NOT NULL REFERENCES tracks,
    start_s REAL NOT NULL,
    end_s REAL NOT NULL,
    retired INTEGER NOT NULL DEFAULT 0,
    drawn INTEGER NOT NULL,         -- a person drew its crop
    sha256 TEXT NOT NULL,
    quality REAL NOT NULL,
    flaws TEXT NOT NULL,
    motion REAL NOT NULL,
    box_height REAL NOT NULL,
    people INTEGER NOT NULL,
    -- From here to the revision: derived from the label log and the proposals.
    class_id INTEGER REFERENCES classes,
    state TEXT NOT NULL DEFAULT 'unlabelled',
    flag TEXT NOT NULL DEFAULT '',
    proposed_id INTEGER REFERENCES classes,
    confidence REAL,
    revision INTEGER NOT NULL,
    times_s TEXT NOT NULL,          -- JSON: the ten true times
    windows TEXT NOT NULL           -- JSON: one box for all frames, or one for each
);
CREATE INDEX samples_by_track ON samples (track_id);
CREATE INDEX samples_by_video ON samples (video_id);
CREATE INDEX samples_by_revision ON samples (revision);

CREATE TABLE batches (
    id INTEGER PRIMARY KEY,
    who TEXT NOT NULL,
    at TEXT NOT NULL,               -- ISO 8601, UTC
    via TEXT NOT NULL,
    reverses INTEGER REFERENCES batches   -- what an undo or a redo is about
);
CREATE INDEX batches_by_who ON batches (who, id);
CREATE INDEX batches_by_reversed ON batches (reverses);

CREATE TABLE label_events (
    id INTEGER PRIMARY KEY,
    batch INTEGER NOT NULL REFERENCES batches,
    video_id TEXT NOT NULL REFERENCES videos,
    track_id TEXT NOT NULL REFERENCES tracks,
    start_s REAL NOT NULL,
    end_s REAL NOT NULL,
    class_id INTEGER REFERENCES classes,
    state TEXT NOT NULL,            -- imported, reviewed, rejected, unsure; withdrawn or restored, of `target`
    sample_id TEXT,                 -- set where the decision was about one sample
    target INTEGER REFERENCES label_events
);
CREATE INDEX events_by_track ON label_events (track_id);
CREATE INDEX events_by_video ON label_events (video_id);
CREATE INDEX events_by_batch ON label_events (batch);
CREATE INDEX events_by_target ON label_events (target);
CREATE TRIGGER events_never_change BEFORE UPDATE ON label_events
    BEGIN SELECT RAISE(ABORT, 'the label log is append-only'); END;
CREATE TRIGGER events_never_go BEFORE DELETE ON label_events
    BEGIN SELECT RAISE(ABORT, 'the label log is append-only'); END;

CREATE VIEW standing_events AS
    SELECT * FROM label_events event
    WHERE target IS NULL AND 'withdrawn' IS NOT
        (SELECT state FROM label_events later WHERE later.target = event.id ORDER BY later.id DESC LIMIT 1);

-- The tracks that an import added or retired, with their samples, so that undoing it takes back its boxes too.
CREATE TABLE track_swaps (
    batch INTEGER NOT NULL REFERENCES batches,
    track_id TEXT NOT NULL REFERENCES tracks,
    sample_ids TEXT NOT NULL,       -- JSON
    added INTEGER NOT NULL
);
CREATE INDEX swaps_by_batch ON track_swaps (batch);

CREATE TABLE proposals (
    source TEXT NOT NULL,
    track_id TEXT NOT NULL REFERENCES tracks,
    start_s REAL NOT NULL,
    end_s REAL NOT NULL,
    class_id INTEGER NOT NULL REFERENCES classes,
    confidence REAL NOT NULL
);
CREATE INDEX proposals_by_track ON proposals (track_id);

-- The split that each stretch of video has been given, which later versions keep.
CREATE TABLE assignments (
    video_id TEXT NOT NULL REFERENCES videos,
    start_s REAL NOT NULL,
    end_s REAL NOT NULL,
    split TEXT NOT NULL,
    PRIMARY KEY (video_id, start_s, end_s)
);

-- What people make in FiftyOne, kept here because its database is only a cache.
CREATE TABLE sample_tags (
    sample_id TEXT NOT NULL REFERENCES samples,
    tag TEXT NOT NULL,
    PRIMARY KEY (sample_id, tag)
);
CREATE TABLE review_documents (
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    document TEXT NOT NULL,
    PRIMARY KEY (kind, name)
);
