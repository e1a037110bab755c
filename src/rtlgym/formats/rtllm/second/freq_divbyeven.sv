wire clk_div;
integer edges;
{{ top }} #(.NUM_DIV(NUM_DIV)) rtlgym_dut (.clk, .rst_n(reset_n), .clk_div);
always @(posedge clk) edges <= reset ? 0 : edges + 1;
always @(sample) if (clk_div !== (edges % NUM_DIV >= NUM_DIV / 2)) fail("clk_div is wrong");
task run; random_runs(5, 150, 0); endtask
