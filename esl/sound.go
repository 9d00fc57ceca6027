package esl

const goodbyeTone = "tone_stream://%(274,0,913.8);%(274,0,1370.6);%(380,400,1776.7);loops=2"
