"""`lengths predict`, from a corpus to a stream or a file."""

from workings.documents.streaming import write_blocks


def predict(model, corpus, output, **options):
    write_blocks((f"{model.predict(text)}\n" for text in corpus), output)
