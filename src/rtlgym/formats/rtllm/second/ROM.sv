reg [7:0] addr;
wire [15:0] dout;
{{ top }} rtlgym_dut (.addr, .dout);
always @(drive) addr = chance(4) ? $random : {$random} % 4;
always @(sample) if (addr < 4 && dout !== 16'hA0A0 + 16'h1111 * addr) fail("dout is wrong");
task run; repeat (100) cycle; endtask
