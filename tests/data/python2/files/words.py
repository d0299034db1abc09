# coding: utf-8
def lengths(path):
    lines = [line.decode("utf-8").strip() for line in open(path, "rb")]
    return [(len(line), line.encode("utf-8") + "!" == "café!") for line in lines]
