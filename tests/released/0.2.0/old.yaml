target: modelarts
pip: [six, numpy==1.19.5]
env: {B: b, A: a}
files: [{from: word.txt, to: /opt/}, {from: code, to: /opt/code}]
smoke: {script: own.py}
