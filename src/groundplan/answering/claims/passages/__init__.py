"""Whether a passage supports a sentence: by its words, figures, dates and names, with nothing turned round.

This reads words and not meaning, so it asks a sentence to stay close to its passage.
"""
