"""Makes a module of the kept parts from their own source, which it reads and never runs."""
