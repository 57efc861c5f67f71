"""Talk in words: readers turn text into claims, and `sentence` turns a claim into text."""
