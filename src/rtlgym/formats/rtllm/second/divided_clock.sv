wire clk_div;
{% with output = "clk_div" %}{% include "held_by_reset.sv" %}{% endwith %}
rtlgym_wave rtlgym_clock (clk_div);
integer errors = 0;
task run;
  repeat (2) begin
    check_reset;
    repeat (150 + {$random} % 50) cycle;
    fork
      repeat (2 * HALF_CYCLES + 1) cycle;
      #10 rtlgym_clock.check(50, HALF_CYCLES, errors);
    join
    if (errors !== 0) fail("clk_div has the wrong period or duty cycle");
  end
endtask
