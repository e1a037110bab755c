"""The source `written`: problems that language models wrote one at a time, and variants of them.

`topics/` holds them in the native format, a file for each topic. The fields of `Original` say what the other keys mean.
"""
