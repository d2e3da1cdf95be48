"""Records and file formats that every part of curate shares."""
