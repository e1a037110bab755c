"""The `testbench` check: the problem's own Verilog testbench judges."""
