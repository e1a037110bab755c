"""GRPO on TRL's `GRPOTrainer`. Our episodes supply the rollouts and rewards; advantages and the loss are TRL's."""

from collections.abc import Sequence
from typing import Any

import torch
from datasets import Dataset
from torch.nn.functional import pad
from torch.nn.utils.rnn import pad_sequence
from trl import GRPOConfig, GRPOTrainer
from trl.trainer.utils import split_tensor_dict

from rtlgym.policies.local.model import LocalModel
from rtlgym.training.backends.trl.packing import can_pack, packed_log_probs, recompute_if_large, untempered_log_probs
from rtlgym.training.backends.trl.trainer_setup import build, current_policy, updates_per_step
from rtlgym.training.backends.trl.vllm import vllm_config
from rtlgym.training.context import TrainingContext
from rtlgym.training.examples import Replay
from rtlgym.training.groups import Rollout
from rtlgym.training.process_group import join_processes
from rtlgym.training.rollouts import RolloutCollector
from rtlgym.training.settings import RlSettings

_LOSSES: dict[str, dict[str, Any]] = {
    "grpo": {"loss_type": "grpo"},
    "dr_grpo": {"loss_type": "dr_grpo", "scale_rewards": "none"},
    "cispo": {"loss_type": "cispo"},
    "gspo": {"loss_type": "grpo", "importance_sampling_level": "sequence"},
}
"""The others are TRL's default, `dapo`: the clipped objective, as a mean over all tokens."""
_PER_REPLY_TOKEN = (
    *("completion_ids", "completion_mask", "tool_mask"),
    *("old_per_token_logps", "ref_per_token_logps", "sampling_per_token_logps"),
)


class GroupedGRPOTrainer(GRPOTrainer):
    """The stock loss and gradients, one group at a time, so that a group shares its prompt or is skipped whole.

    A micro-batch must be one group or a part of one. `replay` adds the loss of supervised examples.
    """

    def __init__(self, *, replay: Replay | None = None, replay_coef: float = 1, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._replay, self._replay_coef = replay, replay_coef
        self._needs_entropy = bool(self.args.entropy_coef or self.args.use_adaptive_entropy)

    def _prepare_inputs(self, batch: Any) -> dict[str, Any]:
        """As the stock method, without its shuffle across groups."""
        parts = self.args.steps_per_generation
        if self._step % (parts * self.args.num_iterations) == 0:
            scored = self._generate_and_score_completions(batch)
            # Real advantages have both signs. Equal rewards can leave rounding errors of one, which Adam magnifies.
            advantages = scored["advantages"].view(-1, self.args.num_generations)
            real = (advantages.amin(1, keepdim=True) < 0) & (advantages.amax(1, keepdim=True) > 0)
            self._parts = split_tensor_dict(scored | {"advantages": (advantages * real).flatten()}, parts)
        part = self._parts[self._step % parts]
        # Padding that only other groups need would shift absolute positions, perhaps past the model's last.
        columns = dict.fromkeys(("prompt_ids", "prompt_mask"), part["prompt_mask"].any(0))
        columns |= dict.fromkeys(_PER_REPLY_TOKEN, part["completion_mask"].any(0))
        return {name: value[:, columns[name]] if name in columns else value for name, value in part.items()}

    def _compute_loss(self, model: Any, inputs: dict[str, Any]) -> Any:
        return self._policy_loss(model, inputs) + self._replay_loss(model)

    def _policy_loss(self, model: Any, inputs: dict[str, Any]) -> Any:
        # Other processes would wait for ever for one that skipped its turn.
        if inputs["advantages"].any() or self.args.beta or self._needs_entropy or self.accelerator.num_processes > 1:
            return super()._compute_loss(model, inputs)
        return 0 * sum(weight.sum() for weight in model.parameters() if weight.requires_grad)

    def _replay_loss(self, model: Any) -> Any:
        """This micro-batch's part of the mean over the tokens of the update's examples."""
        examples = self._replay.examples(self.state.global_step) if self._replay else []
        passes = self.args.gradient_accumulation_steps
        own = join_processes().share(examples)[self._step % passes :: passes]
        if not own:
            return 0

        def padded(rows: list[list[Any]]) -> Any:
            return pad_sequence(list(map(torch.tensor, rows)), batch_first=True).to(self.accelerator.device)

        tokens = padded([[*prompt, *reply] for prompt, reply in own])
        present = padded([[True] * (len(prompt) + len(reply)) for prompt, reply in own])
        scored = padded([[False] * len(prompt) + [True] * len(reply) for prompt, reply in own])
        with self.accelerator.autocast():
            total = -untempered_log_probs(model, self.model, tokens, present, scored).sum()
        self._metrics["train"]["replay_loss"].append(total.item() / scored.sum().item())
        # The processes' gradients are averaged.
        return self._replay_coef * total * self.accelerator.num_processes / sum(len(e.reply) for e in examples)

    def _get_per_token_logps_and_entropies(
        self, model: Any, input_ids: Any, attention_mask: Any, logits_to_keep: int, **options: Any
    ) -> tuple[Any, Any, Any]:
        network = self.accelerator.unwrap_model(model)
        if can_pack(network) and not self._needs_entropy:
            present = attention_mask.bool()
            scored = present.clone()
            scored[:, :-logits_to_keep] = False
            with self.accelerator.autocast():
                log_probs, entropies = packed_log_probs(model, network, input_ids, present, scored)
            return log_probs[:, -logits_to_keep:], entropies[:, -logits_to_keep:], None
        stock = super()._get_per_token_logps_and_entropies
        if not (size := options.pop("batch_size", None)):
            with recompute_if_large(network, input_ids.numel()):
                return stock(model, input_ids, attention_mask, logits_to_keep, **options)
        # The old or the reference policy on a whole step. Each micro-batch gets the padding that it is trained with.
        parts = []
        for tokens, mask in zip(input_ids.split(size), attention_mask.split(size), strict=True):
            used = mask.any(0).bool()
            length = int(used[-logits_to_keep:].sum())
            parts.append(pad(stock(model, tokens[:, used], mask[:, used], length)[0], (0, logits_to_keep - length)))
        return torch.cat(parts), None, None


def make_trainer(
    context: TrainingContext[LocalModel], settings: RlSettings, trainer_class: type = GroupedGRPOTrainer, **own: Any
) -> Any:
    plan, processes, updates = context.plan, join_processes(), updates_per_step(settings)
    collector = RolloutCollector(plan, settings, context.grader, context.log)

    def rollout_func(prompts: list[str], trainer: Any) -> dict[str, Any]:
        """TRL's prompts only count the rollouts. The problems are chosen when their step begins."""
        step = trainer.state.global_step // updates + 1
        groups = processes.share(collector.collect(step, current_policy(trainer, context.model)))
        return _as_columns([rollout for group in groups for rollout in group.rollouts])

    def reward(episode_reward: list[float | None], **columns: Any) -> list[float | None]:
        return episode_reward

    low, high = settings.clip_range
    config = {
        "num_generations": settings.group_size,
        "max_completion_length": settings.max_tokens,
        "temperature": settings.temperature,
        "beta": 0.0 if context.teacher else settings.kl_coef,
        "epsilon": low,
        "epsilon_high": 1 + high if settings.loss_fn == "cispo" else high,  # For CISPO it bounds the ratio itself.
        "shuffle_dataset": False,
        "disable_dropout": True,
        **_LOSSES.get(settings.loss_fn, {}),
        **(vllm_config(context.model, plan, settings) if settings.uses_vllm else {}),
    }
    dataset = Dataset.from_dict({"prompt": [str(index) for index in range(plan.steps * plan.batch_size)]})
    own |= {"train_dataset": dataset, "rollout_func": rollout_func, "reward_funcs": reward}
    replay = Replay(plan, settings, context.model.chat, plan.steps * updates)
    return build(trainer_class, GRPOConfig, context, config, replay=replay, replay_coef=settings.replay_coef, **own)


def _as_columns(rollouts: Sequence[Rollout]) -> dict[str, Any]:
    """The prompt is all that precedes the first trained turn. After it, `env_mask` marks the trained tokens."""
    prompts, completions, masks, log_probs = [], [], [], []
    for rollout in rollouts:
        turns = rollout.episode.turns
        first = next(place for place, turn in enumerate(turns) if turn.trained)
        prompts.append([token for turn in turns[:first] for token in turn.tokens])
        completions.append([token for turn in turns[first:] for token in turn.tokens])
        masks.append([int(trained and not rollout.masked) for turn in turns[first:] for trained in turn.mask])
        log_probs.append([value for turn in turns[first:] for value in turn.logprobs or [0.0] * len(turn.tokens)])
    told = any(turn.logprobs for rollout in rollouts for turn in rollout.episode.turns)
    return {
        "prompt_ids": prompts,
        "completion_ids": completions,
        "env_mask": masks,
        "logprobs": log_probs if told else None,
        "episode_reward": [rollout.reward for rollout in rollouts],
    }
