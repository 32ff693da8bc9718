"""A rule-based parser that finds what an English sentence is for or against.

It needs no catalogue. `stances.read_stances` is the way in, and uses the modules in this order:

1. `limits` and `paraphrase` rewrite the sentence in the few constructions that the parser knows.
2. `cues` finds the phrases that state an attitude, such as "loves" or "steers clear of".
3. `clauses` cuts the sentence into clauses that hold one attitude each.
4. `attitudes` reads each clause by itself.
5. `stances` corrects each clause's reading in the light of the others.
"""
