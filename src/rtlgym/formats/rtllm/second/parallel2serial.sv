reg [3:0] d, word;
wire valid_out, dout;
{{ top }} rtlgym_dut (.clk, .rst_n(reset_n), .d, .valid_out, .dout);
{% with output = "valid_out" %}{% include "held_by_reset.sv" %}{% endwith %}
// The first word's cycle is open. `d` is steady in the cycle of valid_out and the one before, so either may load it.
task run;
  repeat (5) begin
    d = $random;
    check_reset;
    cycle;
    for (integer waited = 0; waited < 12 && valid_out === 0; waited++) cycle;
    repeat (15) begin
      word = d;
      for (integer place = 3; place >= 0; place--) begin
        if (place == 2) d = $random;
        #10 if ({valid_out, dout} !== {place == 3, word[place]}) fail("valid_out or dout is wrong");
        cycle;
      end
    end
    repeat ({$random} % 4) cycle;
  end
endtask
