print "child", 7 / len("ab")
