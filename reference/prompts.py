"""Prompts that a CLIP tokenizer may get wrong."""

AWKWARD = [
    "",
    "a zebra",
    "  A   Horse\t\r\n",
    "driving in the night!",
    "wow!!! really?! !a! ?!?",
    "the horse's, they're, I'M, we'll, 'd 'tis rock'n'roll ''s the horse\u2019s",
    "1080p 3.14 \u00bd \u00b2 \u0663\u0664 \u2167 4k,8k",
    "caf\u00e9 cafe\u0301 \u00c9T\u00c9 Stra\u00dfe \u1e9e \ufb01n",
    "\u039f\u0394\u039f\u03a3 \u0130stanbul I\u0131 \u01c5 \u212b",
    "\u591c\u306e\u9053\u8def \ubc24 \u0644\u064a\u0644 \u0930\u093e\u0924",
    "\U0001f993 \U0001f468\u200d\U0001f469\u200d\U0001f467 \u2764\ufe0f",
    "no\u00a0break\u2003em\u3000wide\u200bzero\u2028line\x85next\x0bv\x1cfs\ufeffmark\u00adsoft",
    "nul\x00del\x7f",
    "<|startoftext|>a<|endoftext|> b <|ENDOFTEXT|> c.<|endoftext|>",
    "&amp; &lt;b&gt; <b>bold</b> (x:1.2) [y] a_b-c ... .... #version: 0.2",
    "aaaaaaaaaaa aaaa aaa",
    "pneumonoultramicroscopicsilicovolcanoconiosis",
    "a " * 75,
    "horse zebra, " * 40,
]
