"""What a program is: its functions, its values, its runs, and which statements belong to the graph."""
