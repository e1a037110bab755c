reg data_in;
wire sequence_detected;
reg [6:0] past;
rtlgym_either_reset rtlgym_dut (.clk, .rst_n(reset_n), .data_in, .sequence_detected);
always @(drive) data_in = $random >> 7;
always @(posedge clk) past <= reset ? 0 : {past, data_in};
// Whether two sequences may overlap is open. The copy of the other polarity is settled a cycle after reset.
always @(sample)
  if (!was_reset && past != 7'b1001001 && sequence_detected !== (past[3:0] == 4'b1001))
    fail("sequence_detected is wrong");
task run; random_runs(1, 600, 0); random_runs(150, 10, 0); endtask
