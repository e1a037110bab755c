reg signed [7:0] a, b;
wire signed [15:0] p;
wire rdy;
{{ top }} rtlgym_dut (.clk, .reset, .a, .b, .p, .rdy);
task run;
  for (integer number = 0; number < 60; number++) begin
    a = number < 16 ? 32'h807fff00 >> number / 4 * 8 : $random;
    b = number < 16 ? 32'h807fff00 >> number % 4 * 8 : $random;
    restart;
    if (rdy !== 0) fail("rdy is not low after reset");
    for (integer waited = 0; waited < 200 && rdy === 0; waited++) cycle;
    if (rdy !== 1 || p !== 16'(a * b)) fail("p is not the signed product when rdy is high");
  end
endtask
