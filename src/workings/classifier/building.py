"""The classifier's part in `build`."""

from collections.abc import Mapping
from typing import Any

from workings.building.part import Cost, Materials, Part, Showcase
from workings.building.sections import annotated_section, gist_with_score
from workings.classifier.model import Classifier
from workings.documents.corpus import Corpus
from workings.documents.labelled import Labelled, LabelledData, read_labelled


class ClassifierPart(Part[Classifier]):
    def read(self, source: LabelledData, corpus: Corpus, options: Mapping[str, Any]) -> Labelled:
        field, multi_label = options["label_field"], options["multi_label"]
        return read_labelled(source, None, field, multi_label=multi_label, encoding=corpus.encoding)

    def cost(self, materials: Materials) -> Cost:
        characters = sum(map(len, materials.annotated["labels"].texts))
        return Cost(characters * 2e-6, characters * 5)

    def train(self, materials: Materials) -> Classifier:
        texts, labels = labelled = materials.annotated["labels"]
        return Classifier.train(
            texts,
            labels,
            tokenizer=materials.words,
            multi_label=labelled.is_multi_label,
            seed=materials.seed,
            threads=materials.threads,
        )

    def section(self, model: Classifier, showcase: Showcase) -> str:
        return annotated_section(
            model,
            showcase.example,
            title="The classifier",
            about="Each feature of a text, such as a word or a run of letters, adds to the score of each label.",
            scores={"held_out_accuracy": "of labels right", "held_out_micro_f1": "micro F1"},
        )

    def gist(self, model: Classifier) -> str:
        if model.multi_label:
            return gist_with_score(model, "held_out_micro_f1", "micro F1")
        return gist_with_score(model, "held_out_accuracy", "accuracy")
