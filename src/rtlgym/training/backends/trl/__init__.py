"""The local back end: adapters on TRL's trainers. It knows no Verilog."""
