"""Who does what when: a run applied to files, a camera or a stream."""
