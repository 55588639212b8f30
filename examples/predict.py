"""Labels the rows of a CSV file with a saved classifier: predict.py MODEL.onnx FILE.csv"""

import csv
import json
import sys

import onnxruntime

session = onnxruntime.InferenceSession(sys.argv[1])
about = session.get_modelmeta().custom_metadata_map
rows = list(csv.DictReader(open(sys.argv[2], encoding="utf-8")))
numbers = [[float(row[name] or "nan") for name in json.loads(about["numbers"])] for row in rows]
categories = [[row[name] for name in json.loads(about["categories"])] for row in rows]
inputs = {"numbers": numbers, "categories": categories}
labels, scores = session.run(None, {each.name: inputs[each.name] for each in session.get_inputs()})
print(*labels, sep="\n")
