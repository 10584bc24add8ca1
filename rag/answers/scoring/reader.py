"""The language model that reads a question: MiniLM as published, with small trained additions."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer

from ... import embeddings
from ...options import options

DIMENSIONS = 384
RANK = 16
MAX_TOKENS = 64


def embed(phrases: list[str]) -> embeddings.Vectors:
    """What is on the screen is read by the model as published, so that its vectors can be remembered."""
    return embeddings.embed(phrases, options().ANSWER_MODEL)


class Adapter(nn.Module):
    """A low-rank change to a frozen layer (LoRA), which is small enough to commit."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self.down = nn.Linear(layer.in_features, RANK, bias=False)
        self.up = nn.Parameter(torch.zeros(RANK, layer.out_features))
        layer.register_forward_hook(lambda _, given, result: result + self.down(given[0]) @ self.up)


class Reader(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        # Fetches the model, if it is not here yet.
        embed([""])
        self.tokenizer = AutoTokenizer.from_pretrained(options().ANSWER_MODEL, local_files_only=True)
        model = AutoModel.from_pretrained(options().ANSWER_MODEL, local_files_only=True).requires_grad_(False)
        layers = [layer for layer in model.encoder.modules() if isinstance(layer, nn.Linear)]
        self.adapters = nn.ModuleList(map(Adapter, layers))
        # In a tuple, so that its own weights are neither saved nor trained.
        self.frozen = (model,)

    def set_dropout(self, on: bool) -> None:
        """Between the model's layers, and not within attention, where it is slow."""
        for name, layer in self.frozen[0].named_modules():
            if isinstance(layer, nn.Dropout) and ".self." not in name:
                layer.train(on)

    def forward(self, questions: Sequence[list[str]], marks: Tensor) -> tuple[Tensor, Tensor]:
        """A vector for each word, and one for each question. `marks` say what each word names on screen."""
        (model,) = self.frozen
        tokens = self.tokenizer(
            list(questions), is_split_into_words=True, padding=True, truncation=True, max_length=MAX_TOKENS
        )
        owners = [[-1 if word is None else word for word in each.word_ids] for each in tokens.encodings]
        pieces = (torch.tensor(owners).unsqueeze(1) == torch.arange(marks.shape[1]).unsqueeze(1)).float()
        mask = torch.tensor(tokens["attention_mask"])
        given = model.get_input_embeddings()(torch.tensor(tokens["input_ids"])) + pieces.mT @ marks
        with torch.autocast("cpu", enabled=self.training and embeddings.has_bfloat16()):
            states = model(inputs_embeds=given, attention_mask=mask).last_hidden_state.float()
        words = pieces @ states / pieces.sum(-1, keepdim=True).clamp(min=1)
        return words, (states * mask.unsqueeze(-1)).sum(1) / mask.sum(1, keepdim=True)
