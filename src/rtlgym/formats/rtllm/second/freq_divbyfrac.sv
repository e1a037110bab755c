localparam HALF_CYCLES = 7;
{% include "divided_clock.sv" %}
{{ top }} rtlgym_dut (.clk, .rst_n(reset_n), .clk_div);
