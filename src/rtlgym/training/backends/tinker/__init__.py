"""The Tinker back end: adapters on tinker-cookbook's loops. It knows no Verilog."""
