"""What runs inside a side's process. It also runs on Python 3.7, and imports nothing from outside itself."""
