reg [7:0] freq;
wire wave_out;
{{ top }} rtlgym_dut (.clk, .freq, .wave_out);
task until_toggle(output integer cycles);
  reg earlier;
  earlier = wave_out;
  for (cycles = 0; cycles < 300 && wave_out === earlier; cycles++) cycle;
endtask
// The phase is open, and so is the first period after `freq` changes.
task run;
  integer cycles;
  for (integer number = 0; number < 6; number++) begin
    freq = number == 5 ? 255 : 1 + {$random} % (1 << number * 2) % 254;
    repeat (2) until_toggle(cycles);
    repeat (3) begin
      until_toggle(cycles);
      if (cycles != freq) fail("wave_out does not toggle every freq cycles");
    end
  end
endtask
