"""The files of one command: finding, dating, working on and writing them together."""
