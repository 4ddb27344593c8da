/** Words of three letters or more that say nothing of a subject. */
export const functionWords = new Set(
  `the and for are but not you your our with this that these those from have has had was were will would can could its
  his her she they them their there than then into about also any all more most other some such when what which who why
  how where been being does did may must should only out one new here just very each
  der die das und den dem des ein eine einen ist mit von für auf nicht sich sie auch wir ich les une est que qui dans
  pour par sur pas vous nous avec los las del con por para una como más não uma dos com che per della non sono het een
  van dat voor zijn och att det som nie się jest что это как для или yang dan`.split(/\s+/),
);
