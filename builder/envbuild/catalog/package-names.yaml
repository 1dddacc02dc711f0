# What a Python distribution is called elsewhere. Only well-known names: a guess could install a stranger's package.

# Modules that PyPI has under their own name.
same: [accelerate, addict, aiohttp, albumentations, apscheduler, av, bitsandbytes, blobfile, boto3, bottleneck, click,
       colorama, cvxpy, cython, datasets, decord, deepspeed, diffusers, dill, dlib, dominate, easydict, editdistance,
       einops, evaluate, fairscale, fastai, fastapi, filelock, fire, flask, ftfy, fvcore, gdown, gensim, gradio,
       graphviz, gym, gymnasium, h5py, httpx, huggingface_hub, imageio, imgaug, imutils, inflect, ipdb, jieba, jinja2,
       joblib, keras, kornia, librosa, lightgbm, lightning, lmdb, loguru, lpips, lxml, matplotlib, ml_collections,
       modelscope, moviepy, mpi4py, munch, natsort, networkx, nibabel, nltk, numba, numpy, omegaconf, onnx, onnxruntime,
       openpyxl, optuna, packaging, pandas, peft, plotly, plyfile, prettytable, psutil, pyarrow, pyclipper, pycocotools,
       pydantic, pydicom, pydub, pypinyin, pytest, redis, regex, requests, rich, sacrebleu,
       safetensors, scipy, seaborn, sentence_transformers, sentencepiece, shapely, six, soundfile, spacy, statsmodels,
       streamlit, sympy, tabulate, tensorboard, tensorboardX, termcolor, thop, tifffile, tiktoken, timm, tokenizers,
       toml, torchmetrics, torchsummary, tqdm, transformers, trimesh, trl, typer, typing_extensions, ujson,
       ultralytics, unidecode, uvicorn, visdom, wandb, xgboost, xmltodict, yacs]

# Distributions, by a module of another name. A job has no screen, so OpenCV is the build without one.
modules: {absl: absl-py, attr: attrs, bs4: beautifulsoup4, cv2: opencv-python-headless, dateutil: python-dateutil,
          docx: python-docx, dotenv: python-dotenv, faiss: faiss-cpu, fitz: pymupdf, git: gitpython, hydra: hydra-core,
          IPython: ipython, Levenshtein: python-levenshtein, mpl_toolkits: matplotlib, PIL: pillow, pywt: pywavelets,
          skimage: scikit-image, sklearn: scikit-learn, SimpleITK: simpleitk, yaml: pyyaml}

# Distributions, by conda's name where that differs.
conda: {brotli-python: brotli, matplotlib-base: matplotlib, msgpack-python: msgpack, opencv: opencv-python-headless,
        py-opencv: opencv-python-headless, pytables: tables, python-graphviz: graphviz, seaborn-base: seaborn}

# conda packages that come with Python, belong to conda itself or to another system, or only choose a build.
conda_plumbing: ['_.*', pip, setuptools, wheel, ca-certificates, 'ld_impl.*', 'lib(gcc|stdcxx|gomp).*', python_abi, vc,
                 'vs20.*', ucrt, 'win.*', 'conda.*', 'anaconda.*', blas, 'mkl.*', intel-openmp, numpy-base, cpuonly,
                 '.*-mutex', pyqt, sip, pycosat, 'ruamel_yaml']

# Programs that are worth carrying out of a list of everything that one machine had.
conda_programs: [cmake, ffmpeg, git, make, ninja, sox]
