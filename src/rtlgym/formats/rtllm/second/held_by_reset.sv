// `{{ output }}` may rest at either level in reset.
task check_reset;
  reg rested;
  reset = 1;
  repeat (3) cycle;
  rested = {{ output }};
  repeat (12) begin
    cycle;
    if ({{ output }} !== rested) fail("{{ output }} changes during reset");
  end
  reset = 0;
endtask
