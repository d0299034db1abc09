"""The only watcher of a running script. It also runs on Python 3.7, so it imports nothing else of ours."""
