"""The source `composed`: designs put together at random, each told in one of many ways.

`compose` draws a `Design`, which says only what a circuit does. `names` names it, `reference` writes its Verilog and
`prompt` tells it. `simulation` gives it a meaning that owes nothing to Verilog.
"""
