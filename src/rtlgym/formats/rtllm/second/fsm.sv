reg IN;
wire MATCH;
reg [3:0] past;
{{ top }} rtlgym_dut (.CLK(clk), .RST(reset), .IN, .MATCH);
always @(drive) IN = $random >> 7;
always @(posedge clk) past <= reset ? 0 : {past, IN};
always @(sample) if (MATCH !== (!reset && {past, IN} == 5'b10011)) fail("MATCH is wrong");
task run; random_runs(1, 1000, 0); random_runs(100, 12, 0); endtask
