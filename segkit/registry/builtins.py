"""segkit's own components, registered as any plugin's are."""

from segkit.registry.catalogue import Registry
from segkit.registry.hooks import hookimpl

_COMPONENTS = {
    "dataset": {
        "breakfast": "datasets.breakfast:Breakfast",
        "50salads": "datasets.salads:Salads",
        "yti": "datasets.yti:YTI",
        "gtea": "datasets.gtea:GTEA",
        "penn": "datasets.penn:Penn",
        "pouring": "datasets.pouring:Pouring",
        "ikea": "datasets.ikea:IKEA",
        "folder": "datasets.folder:Folder",
        "synthetic": "datasets.synthetic:Synthetic",
    },
    "distance": {
        "kl": "distances.divergences:KL",
        "hellinger": "distances.divergences:Hellinger",
        "cross-entropy": "distances.divergences:CrossEntropy",
        "jensen-shannon": "distances.divergences:JensenShannon",
    },
    "kernel": {
        "temporal": "kernels.temporal:Temporal",
        "semantic": "kernels.semantic:Semantic",
    },
    "method": {
        "tsa": "methods.tsa:TSA",
        "smooth": "methods.baselines:Smooth",
        "tempo": "align.tempo:Tempo",
        "lav": "align.lav:LAV",
        "tcc": "align.lav:TCC",
        "raw": "methods.baselines:Raw",
    },
    "clusterer": {
        "steps": "clusterers.steps:Steps",
        "shared-steps": "clusterers.steps:SharedSteps",
        "kmeans": "clusterers.kmeans:KMeans",
        "spectral": "clusterers.spectral:Spectral",
        "finch": "clusterers.finch:Finch",
        "twfinch": "clusterers.finch:TWFinch",
        "cte": "clusterers.cte:CTE",
        "asot": "clusterers.asot:ASOT",
        "equal": "clusterers.equal:Equal",
    },
    "learner": {"guided": "methods.guided:Guided"},
    "reader": {  # in the order in which they are asked about a file
        "array": "formats.recordings.readers:Array",
        "table": "formats.recordings.readers:TextTable",
        "parquet": "formats.recordings.readers:Parquet",
        "deeplabcut-h5": "formats.recordings.hdf5:DeepLabCutH5",
        "sleap-analysis": "formats.recordings.hdf5:SleapAnalysis",
        "sleap": "formats.recordings.hdf5:SleapProject",
        "label-studio": "formats.labels.label_studio:LabelStudio",
        "segments-json": "formats.labels.segment_files:SegmentsJson",
        "elan": "formats.labels.elan:Elan",
        "webvtt": "formats.labels.webvtt:WebVTT",
        "label-array": "formats.labels.frame_labels:LabelArray",
        "boris": "formats.labels.boris:Boris",
        "breakfast-spans": "formats.labels.span_tables:BreakfastSpans",
        "spans": "formats.labels.span_tables:Spans",
        "onsets": "formats.labels.span_tables:Onsets",
        "label-lines": "formats.labels.frame_labels:LabelLines",
    },
    "encoder": {
        "dinov2-small": "video.pretrained:DINOv2",
        "resnet-50": "video.pretrained:ResNet",
        "pretrained": "video.pretrained:Pretrained",
        "light": "video.light:Light",
        "pixels": "video.light:Pixels",
    },
}


@hookimpl
def segkit_register(registry: Registry) -> None:
    for kind, components in _COMPONENTS.items():
        for name, path in components.items():
            registry.add(kind, name, f"segkit.{path}")
