title: spacy-esl
description: >-
  Train, score and package linear components on public corpora or on your own.
  docs/training.md shows how to set the variables.

vars:
  # Holds a folder for each corpus. Any that it lacks is made from downloads/.
  data: corpus
  # A Universal Dependencies treebank, for the splitter, tagger, parser and ensemble.
  lang: pt
  treebank: bosque
  repository: UD_Portuguese-Bosque
  release: r2.16
  # Or any folder with train.conllu, dev.conllu and test.conllu.
  folder: ${vars.data}/ud-${vars.lang}-${vars.treebank}
  # Each other task's language and files.
  chunks_lang: en
  chunks_train: ${vars.data}/en-conll2000/train.txt
  chunks_test: ${vars.data}/en-conll2000/test.txt
  coref_lang: en
  coref_train: ${vars.data}/en-ontogum/train.conllu
  coref_dev: ${vars.data}/en-ontogum/dev.conllu
  coref_test: ${vars.data}/en-ontogum/test.conllu
  quotes_lang: en
  quotes_train: ${vars.data}/en-polnear/train
  quotes_dev: ${vars.data}/en-polnear/dev
  quotes_test: ${vars.data}/en-polnear/test
  # For `spacy-esl train`. On the command line, give options in two layers of quotes, or Weasel
  # drops their dashes: --vars.options '"--algorithm eisner"'
  preset: accurate
  options: ""
  # For the workflow `stock`.
  config: configs/accurate.cfg
  # For the shipped pipelines: English and Portuguese word vectors, and the pipeline that labels
  # English text. Each is an installed pipeline, or its folder.
  vectors: en_core_web_lg
  pt_vectors: pt_core_news_md
  teacher: en_core_web_trf
  # For `spacy package`.
  version: 0.1.0
  build: wheel

directories: [training, packages]

workflows:
  demo: [verify-demo, convert-demo, train-demo, evaluate-demo, package-demo]
  senter: [verify-treebank, convert-treebank, train-senter, evaluate-senter, package-senter]
  tagger: [verify-treebank, convert-treebank, train-tagger, evaluate-tagger, package-tagger]
  parser: [verify-treebank, convert-treebank, train-parser, evaluate-parser, package-parser]
  ensemble: [verify-treebank, convert-treebank, train-ensemble, evaluate-ensemble, package-ensemble]
  stock: [verify-treebank, convert-treebank, train-stock, evaluate-stock, package-stock]
  chunker: [verify-chunks, convert-chunks, train-chunker, evaluate-chunker, package-chunker]
  coref: [verify-coref, convert-coref, train-coref, evaluate-coref, package-coref]
  quotes: [verify-quotes, convert-quotes, train-quotes, evaluate-quotes, package-quotes]
  tables: [verify-tables, induction-tables, ensemble-tables]
  bundle: [verify-bundle, label-english, build-bundle]
  en_esl_web: [verify-en_esl_web, label-english, build-en_esl_web]
  pt_esl_news: [verify-pt_esl_news, build-pt_esl_news]
  id_esl_news: [verify-id_esl_news, build-id_esl_news]

assets:
  - dest: downloads/${vars.lang}_${vars.treebank}-ud-train.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/${vars.repository}/${vars.release}/${vars.lang}_${vars.treebank}-ud-train.conllu
  - dest: downloads/${vars.lang}_${vars.treebank}-ud-dev.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/${vars.repository}/${vars.release}/${vars.lang}_${vars.treebank}-ud-dev.conllu
  - dest: downloads/${vars.lang}_${vars.treebank}-ud-test.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/${vars.repository}/${vars.release}/${vars.lang}_${vars.treebank}-ud-test.conllu
  # The rest come with `spacy project assets --extra`. Each has its own licence.
  - dest: downloads/en_ewt-ud-train.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_English-EWT/r2.16/en_ewt-ud-train.conllu
    extra: true
  - dest: downloads/en_ewt-ud-dev.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_English-EWT/r2.16/en_ewt-ud-dev.conllu
    extra: true
  - dest: downloads/en_ewt-ud-test.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_English-EWT/r2.16/en_ewt-ud-test.conllu
    extra: true
  - dest: downloads/en_gum-ud-train.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_English-GUM/r2.16/en_gum-ud-train.conllu
    extra: true
  - dest: downloads/en_gum-ud-dev.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_English-GUM/r2.16/en_gum-ud-dev.conllu
    extra: true
  - dest: downloads/en_gum-ud-test.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_English-GUM/r2.16/en_gum-ud-test.conllu
    extra: true
  - dest: downloads/en_childes-ud-train.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_English-CHILDES/r2.16/en_childes-ud-train.conllu
    extra: true
  - dest: downloads/en_childes-ud-dev.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_English-CHILDES/r2.16/en_childes-ud-dev.conllu
    extra: true
  - dest: downloads/en_childes-ud-test.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_English-CHILDES/r2.16/en_childes-ud-test.conllu
    extra: true
  - dest: downloads/id-ud-train.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_Indonesian-GSD/r2.1/id-ud-train.conllu
    extra: true
  - dest: downloads/id-ud-dev.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_Indonesian-GSD/r2.1/id-ud-dev.conllu
    extra: true
  - dest: downloads/id-ud-test.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_Indonesian-GSD/r2.1/id-ud-test.conllu
    extra: true
  - dest: downloads/conll2000.zip
    url: https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/packages/corpora/conll2000.zip
    extra: true
  - dest: downloads/brown.zip
    url: https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/packages/corpora/brown.zip
    extra: true
  - dest: downloads/mac_morpho.zip
    url: https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/packages/corpora/mac_morpho.zip
    extra: true
  - dest: downloads/floresta.zip
    url: https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/packages/corpora/floresta.zip
    extra: true
  - dest: downloads/macmorpho-v1-dev.txt
    url: https://raw.githubusercontent.com/own-pt/macmorpho-UD/610748c51ccdb84c71f8047877950d4e357cec8a/macmorpho-v1-dev.txt
    extra: true
  - dest: downloads/macmorpho-v1-test.txt
    url: https://raw.githubusercontent.com/own-pt/macmorpho-UD/610748c51ccdb84c71f8047877950d4e357cec8a/macmorpho-v1-test.txt
    extra: true
  - dest: downloads/gum.zip
    url: https://codeload.github.com/amir-zeldes/gum/zip/72ce5ac14978a324c2fd18d49484e65292cbe316
    extra: true
  - dest: downloads/litbank.zip
    url: https://codeload.github.com/dbamman/litbank/zip/3e50db0ffc033d7ccbb94f4d88f6b99210328ed8
    extra: true
  - dest: downloads/lrec2020-coref.zip
    url: https://codeload.github.com/dbamman/lrec2020-coref/zip/e30de53743d36d1ea2c9e7292c69477fa332713c
    extra: true
  - dest: downloads/polnear.zip
    url: https://codeload.github.com/networkdynamics/PolNeAR/zip/c3eee833c035bf7b8c84f55b58c0bf7346cfae76
    extra: true
  # For the shipped pipelines, each under the name that it has in its folder.
  - dest: downloads/ner-en-ewt/dev.iob2
    url: https://raw.githubusercontent.com/UniversalNER/UNER_English-EWT/8ed072de2fd24022cc62458997fe96a8fe191ea4/en_ewt-ud-dev.iob2
    extra: true
  - dest: downloads/ner-en-ewt/test.iob2
    url: https://raw.githubusercontent.com/UniversalNER/UNER_English-EWT/8ed072de2fd24022cc62458997fe96a8fe191ea4/en_ewt-ud-test.iob2
    extra: true
  - dest: downloads/ner-en-ewt/train.iob2
    url: https://raw.githubusercontent.com/UniversalNER/UNER_English-EWT/8ed072de2fd24022cc62458997fe96a8fe191ea4/en_ewt-ud-train.iob2
    extra: true
  - dest: downloads/ner-en-redocred/dev.json
    url: https://raw.githubusercontent.com/tonytan48/Re-DocRED/ccfb54f5ddf5836027c87badda10f6dfc56efaac/data/dev_revised.json
    extra: true
  - dest: downloads/ner-en-redocred/test.json
    url: https://raw.githubusercontent.com/tonytan48/Re-DocRED/ccfb54f5ddf5836027c87badda10f6dfc56efaac/data/test_revised.json
    extra: true
  - dest: downloads/ner-en-crossner/ai-dev.tsv
    url: https://raw.githubusercontent.com/zliucr/CrossNER/2e7ba2a7798c961e3f29fbc51252c5a8d40224bf/ner_data/ai/dev.txt
    extra: true
  - dest: downloads/ner-en-crossner/ai-test.tsv
    url: https://raw.githubusercontent.com/zliucr/CrossNER/2e7ba2a7798c961e3f29fbc51252c5a8d40224bf/ner_data/ai/test.txt
    extra: true
  - dest: downloads/ner-en-crossner/ai-train.tsv
    url: https://raw.githubusercontent.com/zliucr/CrossNER/2e7ba2a7798c961e3f29fbc51252c5a8d40224bf/ner_data/ai/train.txt
    extra: true
  - dest: downloads/ner-en-crossner/literature-dev.tsv
    url: https://raw.githubusercontent.com/zliucr/CrossNER/2e7ba2a7798c961e3f29fbc51252c5a8d40224bf/ner_data/literature/dev.txt
    extra: true
  - dest: downloads/ner-en-crossner/literature-test.tsv
    url: https://raw.githubusercontent.com/zliucr/CrossNER/2e7ba2a7798c961e3f29fbc51252c5a8d40224bf/ner_data/literature/test.txt
    extra: true
  - dest: downloads/ner-en-crossner/literature-train.tsv
    url: https://raw.githubusercontent.com/zliucr/CrossNER/2e7ba2a7798c961e3f29fbc51252c5a8d40224bf/ner_data/literature/train.txt
    extra: true
  - dest: downloads/ner-en-crossner/music-dev.tsv
    url: https://raw.githubusercontent.com/zliucr/CrossNER/2e7ba2a7798c961e3f29fbc51252c5a8d40224bf/ner_data/music/dev.txt
    extra: true
  - dest: downloads/ner-en-crossner/music-test.tsv
    url: https://raw.githubusercontent.com/zliucr/CrossNER/2e7ba2a7798c961e3f29fbc51252c5a8d40224bf/ner_data/music/test.txt
    extra: true
  - dest: downloads/ner-en-crossner/music-train.tsv
    url: https://raw.githubusercontent.com/zliucr/CrossNER/2e7ba2a7798c961e3f29fbc51252c5a8d40224bf/ner_data/music/train.txt
    extra: true
  - dest: downloads/ner-en-crossner/politics-dev.tsv
    url: https://raw.githubusercontent.com/zliucr/CrossNER/2e7ba2a7798c961e3f29fbc51252c5a8d40224bf/ner_data/politics/dev.txt
    extra: true
  - dest: downloads/ner-en-crossner/politics-test.tsv
    url: https://raw.githubusercontent.com/zliucr/CrossNER/2e7ba2a7798c961e3f29fbc51252c5a8d40224bf/ner_data/politics/test.txt
    extra: true
  - dest: downloads/ner-en-crossner/politics-train.tsv
    url: https://raw.githubusercontent.com/zliucr/CrossNER/2e7ba2a7798c961e3f29fbc51252c5a8d40224bf/ner_data/politics/train.txt
    extra: true
  - dest: downloads/ner-en-crossner/science-dev.tsv
    url: https://raw.githubusercontent.com/zliucr/CrossNER/2e7ba2a7798c961e3f29fbc51252c5a8d40224bf/ner_data/science/dev.txt
    extra: true
  - dest: downloads/ner-en-crossner/science-test.tsv
    url: https://raw.githubusercontent.com/zliucr/CrossNER/2e7ba2a7798c961e3f29fbc51252c5a8d40224bf/ner_data/science/test.txt
    extra: true
  - dest: downloads/ner-en-crossner/science-train.tsv
    url: https://raw.githubusercontent.com/zliucr/CrossNER/2e7ba2a7798c961e3f29fbc51252c5a8d40224bf/ner_data/science/train.txt
    extra: true
  - dest: downloads/ud-pt-gsd/dev.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_Portuguese-GSD/r2.16/pt_gsd-ud-dev.conllu
    extra: true
  - dest: downloads/ud-pt-gsd/test.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_Portuguese-GSD/r2.16/pt_gsd-ud-test.conllu
    extra: true
  - dest: downloads/ud-pt-gsd/train.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_Portuguese-GSD/r2.16/pt_gsd-ud-train.conllu
    extra: true
  - dest: downloads/ud-pt-porttinari/dev.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_Portuguese-Porttinari/r2.18/pt_porttinari-ud-dev.conllu
    extra: true
  - dest: downloads/ud-pt-porttinari/test.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_Portuguese-Porttinari/r2.18/pt_porttinari-ud-test.conllu
    extra: true
  - dest: downloads/ud-pt-petrogold/dev.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_Portuguese-PetroGold/r2.16/pt_petrogold-ud-dev.conllu
    extra: true
  - dest: downloads/ud-pt-petrogold/test.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_Portuguese-PetroGold/r2.16/pt_petrogold-ud-test.conllu
    extra: true
  - dest: downloads/ud-pt-dantestocks/dev.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_Portuguese-DANTEStocks/r2.17/pt_dantestocks-ud-dev.conllu
    extra: true
  - dest: downloads/ud-pt-dantestocks/test.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_Portuguese-DANTEStocks/r2.17/pt_dantestocks-ud-test.conllu
    extra: true
  - dest: downloads/ud-pt-dantestocks/train.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_Portuguese-DANTEStocks/r2.17/pt_dantestocks-ud-train.conllu
    extra: true
  - dest: downloads/ner-pt-bosque/dev.iob2
    url: https://raw.githubusercontent.com/UniversalNER/UNER_Portuguese-Bosque/f2c2ad67aed900385fbe5d655af41f439c9b3333/pt_bosque-ud-dev.iob2
    extra: true
  - dest: downloads/ner-pt-bosque/test.iob2
    url: https://raw.githubusercontent.com/UniversalNER/UNER_Portuguese-Bosque/f2c2ad67aed900385fbe5d655af41f439c9b3333/pt_bosque-ud-test.iob2
    extra: true
  - dest: downloads/ner-pt-bosque/train.iob2
    url: https://raw.githubusercontent.com/UniversalNER/UNER_Portuguese-Bosque/f2c2ad67aed900385fbe5d655af41f439c9b3333/pt_bosque-ud-train.iob2
    extra: true
  - dest: downloads/ner-pt-lener/dev.tsv
    url: https://raw.githubusercontent.com/peluz/lener-br/4999cb7f63191f1d6904206f312eeca8f5b45c5a/leNER-Br/dev/dev.conll
    extra: true
  - dest: downloads/ner-pt-lener/test.tsv
    url: https://raw.githubusercontent.com/peluz/lener-br/4999cb7f63191f1d6904206f312eeca8f5b45c5a/leNER-Br/test/test.conll
    extra: true
  - dest: downloads/ner-pt-lener/train.tsv
    url: https://raw.githubusercontent.com/peluz/lener-br/4999cb7f63191f1d6904206f312eeca8f5b45c5a/leNER-Br/train/train.conll
    extra: true
  - dest: downloads/ner-pt-pud/test.iob2
    url: https://raw.githubusercontent.com/UniversalNER/UNER_Portuguese-PUD/cda2cf86b68d45e896aab97ceca5e91d43a86db7/pt_pud-ud-test.iob2
    extra: true
  - dest: downloads/ud-id-gsd-2.17/dev.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_Indonesian-GSD/r2.17/id_gsd-ud-dev.conllu
    extra: true
  - dest: downloads/ud-id-gsd-2.17/test.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_Indonesian-GSD/r2.17/id_gsd-ud-test.conllu
    extra: true
  - dest: downloads/ud-id-pud/test.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_Indonesian-PUD/r2.17/id_pud-ud-test.conllu
    extra: true
  - dest: downloads/ner-id-nergrit/dev.tsv
    url: https://raw.githubusercontent.com/IndoNLP/indonlu/ce728f6926a36174b9923dfe49d6a6839b6e9bb7/dataset/nergrit_ner-grit/valid_preprocess.txt
    extra: true
  - dest: downloads/ner-id-nergrit/test.tsv
    url: https://raw.githubusercontent.com/IndoNLP/indonlu/ce728f6926a36174b9923dfe49d6a6839b6e9bb7/dataset/nergrit_ner-grit/test_preprocess.txt
    extra: true
  - dest: downloads/ner-id-nergrit/train.tsv
    url: https://raw.githubusercontent.com/IndoNLP/indonlu/ce728f6926a36174b9923dfe49d6a6839b6e9bb7/dataset/nergrit_ner-grit/train_preprocess.txt
    extra: true
  - dest: downloads/ner-id-news2k/dev.tsv
    url: https://raw.githubusercontent.com/khairunnisaor/idner-news-2k/625ff40f85b03c615c036ef11bc23cb70c79987a/dev.txt
    extra: true
  - dest: downloads/ner-id-news2k/test.tsv
    url: https://raw.githubusercontent.com/khairunnisaor/idner-news-2k/625ff40f85b03c615c036ef11bc23cb70c79987a/test.txt
    extra: true
  - dest: downloads/ner-id-news2k/train.tsv
    url: https://raw.githubusercontent.com/khairunnisaor/idner-news-2k/625ff40f85b03c615c036ef11bc23cb70c79987a/train.txt
    extra: true
  - dest: downloads/ner-id-nerp/dev.tsv
    url: https://raw.githubusercontent.com/IndoNLP/indonlu/ce728f6926a36174b9923dfe49d6a6839b6e9bb7/dataset/nerp_ner-prosa/valid_preprocess.txt
    extra: true
  - dest: downloads/ner-id-nerp/test.tsv
    url: https://raw.githubusercontent.com/IndoNLP/indonlu/ce728f6926a36174b9923dfe49d6a6839b6e9bb7/dataset/nerp_ner-prosa/test_preprocess.txt
    extra: true
  - dest: downloads/ner-id-nerp/train.tsv
    url: https://raw.githubusercontent.com/IndoNLP/indonlu/ce728f6926a36174b9923dfe49d6a6839b6e9bb7/dataset/nerp_ner-prosa/train_preprocess.txt
    extra: true
  - dest: downloads/coref-en-gap/development.tsv
    url: https://raw.githubusercontent.com/google-research-datasets/gap-coreference/83135f26025cdd705c04f77e940d0c9201116b80/gap-development.tsv
    extra: true
  - dest: downloads/coref-en-gap/validation.tsv
    url: https://raw.githubusercontent.com/google-research-datasets/gap-coreference/83135f26025cdd705c04f77e940d0c9201116b80/gap-validation.tsv
    extra: true

commands:
  - name: verify-demo
    help: Check the model-labelled sample
    script:
      - python -m scripts.step corpora assets/demo/train.conllu assets/demo/dev.conllu
        assets/demo/test.conllu
  - name: convert-demo
    help: Write DocBins
    script:
      - python -m scripts.step spacy_esl convert assets/demo/train.conllu training/demo-train.spacy
      - python -m scripts.step spacy_esl convert assets/demo/dev.conllu training/demo-dev.spacy
    deps: [assets/demo/train.conllu, assets/demo/dev.conllu]
    outputs: [training/demo-train.spacy, training/demo-dev.spacy]
  - name: train-demo
    help: Train a small pipeline
    script:
      - python -m scripts.step spacy_esl train --lang en --components senter,tagger,parser
        --train training/demo-train.spacy --dev training/demo-dev.spacy --output training/demo
        --preset ${vars.preset} ${vars.options}
    deps: [training/demo-train.spacy, training/demo-dev.spacy]
    outputs: [training/demo]
  - name: evaluate-demo
    help: Score it on test
    script:
      - python -m scripts.step spacy_esl evaluate --model training/demo assets/demo/test.conllu
  - name: package-demo
    help: Make it a package
    script:
      - python -m scripts.step spacy package training/demo packages --name esl_demo
        --version ${vars.version}
        --build none --force

  - name: verify-treebank
    help: Check the treebank
    script:
      - python -m scripts.step corpora "${vars.folder}/train.conllu" "${vars.folder}/dev.conllu"
        "${vars.folder}/test.conllu" --release ${vars.release}
  - name: convert-treebank
    help: Write DocBins
    script:
      - python -m scripts.step spacy_esl convert "${vars.folder}/train.conllu"
        training/treebank-train.spacy
      - python -m scripts.step spacy_esl convert "${vars.folder}/dev.conllu"
        training/treebank-dev.spacy
    deps:
      - ${vars.folder}/
    outputs: [training/treebank-train.spacy, training/treebank-dev.spacy]

  - name: train-senter
    help: Train a sentence splitter
    script:
      - python -m scripts.step spacy_esl train --lang ${vars.lang} --components senter
        --train training/treebank-train.spacy --dev training/treebank-dev.spacy
        --output training/senter
        --preset ${vars.preset} ${vars.options}
    deps: [training/treebank-train.spacy, training/treebank-dev.spacy]
    outputs: [training/senter]
  - name: evaluate-senter
    help: Score it on test
    script:
      - python -m scripts.step spacy_esl evaluate --model training/senter
        "${vars.folder}/test.conllu" --raw
  - name: package-senter
    help: Make it a package
    script:
      - python -m scripts.step spacy package training/senter packages --name esl_senter
        --version ${vars.version} --build ${vars.build} --force

  - name: train-tagger
    help: Train a tagger
    script:
      - python -m scripts.step spacy_esl train --lang ${vars.lang} --components tagger
        --train training/treebank-train.spacy --dev training/treebank-dev.spacy
        --output training/tagger
        --preset ${vars.preset} ${vars.options}
    deps: [training/treebank-train.spacy, training/treebank-dev.spacy]
    outputs: [training/tagger]
  - name: evaluate-tagger
    help: Score it on test
    script:
      - python -m scripts.step spacy_esl evaluate --model training/tagger
        "${vars.folder}/test.conllu"
  - name: package-tagger
    help: Make it a package
    script:
      - python -m scripts.step spacy package training/tagger packages --name esl_tagger
        --version ${vars.version} --build ${vars.build} --force

  - name: train-parser
    help: Train a splitter, tagger and parser
    script:
      - python -m scripts.step spacy_esl train --lang ${vars.lang} --components senter,tagger,parser
        --train training/treebank-train.spacy --dev training/treebank-dev.spacy
        --output training/parser
        --preset ${vars.preset} ${vars.options}
    deps: [training/treebank-train.spacy, training/treebank-dev.spacy]
    outputs: [training/parser]
  - name: evaluate-parser
    help: Score it on test
    script:
      - python -m scripts.step spacy_esl evaluate --model training/parser
        "${vars.folder}/test.conllu"
  - name: package-parser
    help: Make it a package
    script:
      - python -m scripts.step spacy package training/parser packages --name esl_parser
        --version ${vars.version} --build ${vars.build} --force

  - name: train-ensemble
    help: Train a splitter, tagger and ensemble
    script:
      - python -m scripts.step spacy_esl train --lang ${vars.lang}
        --components senter,tagger,ensemble
        --train training/treebank-train.spacy --dev training/treebank-dev.spacy
        --output training/ensemble
        --preset ${vars.preset} ${vars.options}
    deps: [training/treebank-train.spacy, training/treebank-dev.spacy]
    outputs: [training/ensemble]
  - name: evaluate-ensemble
    help: Score it on test
    script:
      - python -m scripts.step spacy_esl evaluate --model training/ensemble
        "${vars.folder}/test.conllu"
  - name: package-ensemble
    help: Make it a package
    script:
      - python -m scripts.step spacy package training/ensemble packages --name esl_ensemble
        --version ${vars.version} --build ${vars.build} --force

  - name: train-stock
    help: Train with `spacy train`
    script:
      - python -m scripts.step spacy train "${vars.config}" --nlp.lang ${vars.lang}
        --paths.train training/treebank-train.spacy --paths.dev training/treebank-dev.spacy
        --output training/stock
    deps:
      - training/treebank-train.spacy
      - training/treebank-dev.spacy
      - ${vars.config}
    outputs: [training/stock/model-best]
  - name: evaluate-stock
    help: Score it on test
    script:
      - python -m scripts.step spacy_esl evaluate --model training/stock/model-best
        "${vars.folder}/test.conllu"
  - name: package-stock
    help: Make it a package
    script:
      - python -m scripts.step spacy package training/stock/model-best packages --name esl_stock
        --version ${vars.version} --build ${vars.build} --force

  # Weasel runs a list of bare variables together, so these conversions cannot name their deps.
  - name: verify-chunks
    help: Check the chunked corpus
    script:
      - python -m scripts.step corpora "${vars.chunks_train}" "${vars.chunks_test}"
  - name: convert-chunks
    help: Write DocBins
    script:
      - python -m scripts.step spacy_esl convert "${vars.chunks_train}" training/chunks-train.spacy
    no_skip: true
    outputs: [training/chunks-train.spacy]
  - name: train-chunker
    help: Train a tagger and chunker, holding out a tenth
    script:
      - python -m scripts.step spacy_esl train --lang ${vars.chunks_lang}
        --components tagger,chunker
        --train training/chunks-train.spacy --output training/chunker
        --preset ${vars.preset} ${vars.options}
    deps: [training/chunks-train.spacy]
    outputs: [training/chunker]
  - name: evaluate-chunker
    help: Score it on test
    script:
      - python -m scripts.step spacy_esl evaluate --model training/chunker "${vars.chunks_test}"
  - name: package-chunker
    help: Make it a package
    script:
      - python -m scripts.step spacy package training/chunker packages --name esl_chunker
        --version ${vars.version} --build ${vars.build} --force

  - name: verify-coref
    help: Check the coreference corpus
    script:
      - python -m scripts.step corpora "${vars.coref_train}" "${vars.coref_dev}"
        "${vars.coref_test}"
  - name: convert-coref
    help: Write DocBins
    script:
      - python -m scripts.step spacy_esl convert "${vars.coref_train}" training/coref-train.spacy
        --lang ${vars.coref_lang}
      - python -m scripts.step spacy_esl convert "${vars.coref_dev}" training/coref-dev.spacy
        --lang ${vars.coref_lang}
    no_skip: true
    outputs: [training/coref-train.spacy, training/coref-dev.spacy]
  - name: train-coref
    help: Train a coreference resolver
    script:
      - python -m scripts.step spacy_esl train --lang ${vars.coref_lang} --components coref
        --train training/coref-train.spacy --dev training/coref-dev.spacy --output training/coref
        --preset ${vars.preset} ${vars.options}
    deps: [training/coref-train.spacy, training/coref-dev.spacy]
    outputs: [training/coref]
  - name: evaluate-coref
    help: Score it on test
    script:
      - python -m scripts.step spacy_esl evaluate --model training/coref "${vars.coref_test}"
  - name: package-coref
    help: Make it a package
    script:
      - python -m scripts.step spacy package training/coref packages --name esl_coref
        --version ${vars.version}
        --build ${vars.build} --force

  - name: verify-quotes
    help: Check the quotation corpus
    script:
      - python -m scripts.step corpora "${vars.quotes_train}" "${vars.quotes_dev}"
        "${vars.quotes_test}"
  - name: convert-quotes
    help: Write DocBins
    script:
      - python -m scripts.step corpora.convert_quotations "${vars.quotes_train}"
        training/quotes-train.spacy
        --lang ${vars.quotes_lang}
      - python -m scripts.step corpora.convert_quotations "${vars.quotes_dev}"
        training/quotes-dev.spacy
        --lang ${vars.quotes_lang}
      - python -m scripts.step corpora.convert_quotations "${vars.quotes_test}"
        training/quotes-test.spacy
        --lang ${vars.quotes_lang}
    no_skip: true
    outputs: [training/quotes-train.spacy, training/quotes-dev.spacy, training/quotes-test.spacy]
  - name: train-quotes
    help: Train a quotation extractor
    script:
      - python -m scripts.step spacy_esl train --lang ${vars.quotes_lang} --components quotes
        --train training/quotes-train.spacy --dev training/quotes-dev.spacy
        --output training/quotes
        --preset ${vars.preset} ${vars.options}
    deps: [training/quotes-train.spacy, training/quotes-dev.spacy]
    outputs: [training/quotes]
  - name: evaluate-quotes
    help: Score it on test
    script:
      - python -m scripts.step spacy_esl evaluate --model training/quotes training/quotes-test.spacy
  - name: package-quotes
    help: Make it a package
    script:
      - python -m scripts.step spacy package training/quotes packages --name esl_quotes
        --version ${vars.version} --build ${vars.build} --force

  - name: verify-tables
    help: Check the papers' corpora
    script:
      - python -m scripts.step corpora "${vars.data}/pt-mac-morpho" "${vars.data}/en-brown"
        "${vars.data}/en-conll2000" "${vars.data}/pt-bosque-chunks" "${vars.data}/ud-pt-bosque"
        "${vars.data}/en-ontogum" "${vars.data}/ud-id-gsd"
  - name: induction-tables
    help: Compare induced templates with others, as Fernandes and Milidiú do
    script:
      - python -m scripts.step benchmarks paper-tables --data "${vars.data}"
        --corpora mac-morpho brown conll2000 bosque-chunks bosque ontogum
  - name: ensemble-tables
    help: Compare eleven parsers and their votes, as Rahman and Purwarianti do
    script:
      - python -m scripts.step benchmarks ensemble-tables --data "${vars.data}"

  # The shipped pipelines. Their text-* folders have no download: see docs/training.md.
  - name: label-english
    help: Make silver-en-web, unless it is there
    script:
      - python -m scripts.step corpora.silver --data "${vars.data}" --teacher "${vars.teacher}"
  - name: verify-bundle
    help: Check what en learns from
    script:
      - python -m scripts.step bundle.verify en --data "${vars.data}"
        --pipeline "${vars.vectors}"
  - name: build-bundle
    help: Train spacy_esl/pretrained/en again
    script:
      - python -m scripts.step bundle.en --data "${vars.data}"
        --vectors "${vars.vectors}"
  - name: verify-en_esl_web
    help: Check what en_esl_web learns from
    script:
      - python -m scripts.step bundle.verify en_esl_web --data "${vars.data}"
        --pipeline en_core_web_sm
  - name: build-en_esl_web
    help: Train pipelines/en_esl_web again, with parts of what `bundle` trained
    script:
      - python -m scripts.step bundle.en_esl_web --data "${vars.data}"
        --base spacy_esl/pretrained/en
  - name: verify-pt_esl_news
    help: Check what pt_esl_news learns from
    script:
      - python -m scripts.step bundle.verify pt_esl_news --data "${vars.data}"
        --pipeline "${vars.pt_vectors}"
  - name: build-pt_esl_news
    help: Train pipelines/pt_esl_news again
    script:
      - python -m scripts.step bundle.pt_esl_news --data "${vars.data}"
        --vectors "${vars.pt_vectors}"
  - name: verify-id_esl_news
    help: Check what id_esl_news learns from
    script:
      - python -m scripts.step bundle.verify id_esl_news --data "${vars.data}"
  - name: build-id_esl_news
    help: Train pipelines/id_esl_news again
    script:
      - python -m scripts.step bundle.id_esl_news --data "${vars.data}"
