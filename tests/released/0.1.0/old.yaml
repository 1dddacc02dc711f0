python: 3.11
target: modelarts
pip: [six]
env: {B: b, A: a}
files: [{from: word.txt, to: /opt/}, {from: code, to: /opt/code}]
smoke: {script: own.py}
