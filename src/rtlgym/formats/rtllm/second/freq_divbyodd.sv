localparam HALF_CYCLES = 2 * NUM_DIV;
{% include "divided_clock.sv" %}
{{ top }} #(.NUM_DIV(NUM_DIV)) rtlgym_dut (.clk, .rst_n(reset_n), .clk_div);
