"""On-policy distillation on TRL's `GRPOTrainer`: each token's advantage also falls with its reverse KL to a teacher."""

from typing import Any

import torch
from trl import GRPOTrainer

from rtlgym.training.backends.trl.grpo import GroupedGRPOTrainer
from rtlgym.training.backends.trl.packing import untempered_log_probs


class DistillingTrainer(GroupedGRPOTrainer):
    """A token's advantage is its reply's, less `kl_coef` * (log p_student - log p_teacher). No group is skipped.

    Both probabilities are the models' own, at temperature 1, which is all that Tinker can tell of a teacher.
    """

    def __init__(self, *, teacher: Any, kl_coef: float, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._teacher, self._kl_coef = teacher.eval().requires_grad_(False), kl_coef
        self._scores: Any = None
        self._kl_sum = self._kl_tokens = 0.0

    def _policy_loss(self, model: Any, inputs: dict[str, Any]) -> Any:
        tokens = torch.cat([inputs["prompt_ids"], inputs["completion_ids"]], dim=1)
        present = torch.cat([inputs["prompt_mask"], inputs["completion_mask"]], dim=1)
        trained = inputs["completion_mask"] * inputs["tool_mask"]
        batch = (tokens, present.bool(), trained.size(1))
        taught = self._own_log_probs(self._teacher, *batch)
        student = None if self.args.temperature == 1 else self._own_log_probs(model, *batch)
        self._scores = self._get_per_token_logps_and_entropies(
            model, tokens, present, trained.size(1), compute_entropy=True, compute_aux_loss=self.aux_loss_enabled
        )
        kl = ((self._scores[0].detach() if student is None else student) - taught) * trained
        self._kl_sum, self._kl_tokens = self._kl_sum + kl.sum().item(), self._kl_tokens + trained.sum().item()
        advantages = inputs["advantages"][:, None] - self._kl_coef * kl
        return GRPOTrainer._compute_loss(self, model, inputs | {"advantages": advantages})

    def _get_per_token_logps_and_entropies(self, *arguments: Any, **options: Any) -> Any:
        """The advantages needed the student's forward pass, so the stock loss gets that one."""
        scores, self._scores = self._scores, None
        return scores or super()._get_per_token_logps_and_entropies(*arguments, **options)

    @torch.no_grad()
    def _own_log_probs(self, model: Any, tokens: Any, present: Any, reply_length: int) -> Any:
        network = self.accelerator.unwrap_model(model)
        # One family pads its embeddings to different sizes. A padding row is no token, so any other will do for it.
        tokens = tokens.clamp(max=network.get_input_embeddings().num_embeddings - 1)
        scored = present.clone()
        scored[:, :-reply_length] = False
        with self.accelerator.autocast():
            return untempered_log_probs(model, network, tokens, present, scored)[:, -reply_length:]

    def log(self, logs: dict[str, float], *arguments: Any) -> None:
        if self._kl_tokens:
            logs["kl"] = self._kl_sum / self._kl_tokens
            self._kl_sum = self._kl_tokens = 0.0
        super().log(logs, *arguments)
