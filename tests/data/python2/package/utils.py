def scale(value):
    return "not the neighbour"
