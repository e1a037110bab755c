// The frame of every second testbench. A design's own file goes into `rtlgym_trial`, once for each setting of its
// parameters. It defines the task `run`, sets inputs on `drive`, and looks at outputs on `sample`.
{% for setting in settings %}
module rtlgym_trial_{{ loop.index }} (output reg over = 0, output reg failed = 0);
  {% for name, value in setting.items() %}localparam {{ name }} = {{ value }}; {% endfor %}
  reg clk = 0, reset = 1, was_reset = 0, clocked = 0, idle = 0;
  wire reset_n = !reset;
  // `sample` is left out in a reset's first cycle, since only an asynchronous reset has acted by then. Neither comes
  // before the first clock edge: the reset has had no edge either, so a design may still hold anything.
  event drive, sample, sample_early_reset, drained;

  function chance(input integer one_in);
    chance = {$random} % one_in == 0;
  endfunction

  task fail(input string what);
    if (!failed) $display("FAIL %0s{% for name, value in setting.items() %}, with {{ name }} = {{ value }}{% endfor %}", what);
    failed = 1;
  endtask

  // Inputs change while the clock is high, which tells one edge from the other. A period is 100.
  task cycle;
    -> drive;
    #20 clk = 0;
    #45 if (!reset || was_reset) -> sample; else if (clocked) -> sample_early_reset;
    #5 clk = 1;
    {clocked, was_reset} = {1'b1, reset};
    #30;
  endtask

  task restart;
    reset = 1;
    repeat (2) cycle;
    reset = 0;
  endtask

  // Runs of random lengths. Every other one ends with idle inputs, and the rest with a sudden reset.
  task random_runs(input integer count, input integer longest, input integer idle_cycles);
    for (integer number = 0; number < count; number++) begin
      restart;
      repeat (number ? 1 + {$random} % longest : longest) cycle;
      if (idle_cycles && number % 2 == 0) begin
        idle = 1;
        repeat (idle_cycles) cycle;
        -> drained;
        #1 idle = 0;
      end
    end
  endtask

{% include design ~ ".sv" %}
  initial begin
    #100 run;
    #1 over = 1;
  end
endmodule
{% endfor %}
module rtlgym_second;
  wire [{{ settings | length }}:1] over, failed;
  {% for setting in settings %}
  rtlgym_trial_{{ loop.index }} rtlgym_setting_{{ loop.index }} (over[{{ loop.index }}], failed[{{ loop.index }}]);
  {% endfor %}
  initial begin
    wait (&over === 1 || |failed === 1);
    if (failed === 0) $display("PASS");
    $finish;
  end
endmodule
