text = open("text.txt").read()
print len(text), len(set(text)), ord(text[3]), text.strip()
