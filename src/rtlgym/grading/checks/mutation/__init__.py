"""The `mutation` check: the reply is a testbench, which must accept correct designs and catch wrong ones."""
