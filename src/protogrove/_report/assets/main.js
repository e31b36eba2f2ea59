// The page from top to bottom.

followScheme();
drawCutControl();
drawCards();
if (data.classes) drawQuality();
if (data.map) drawMaps();

drawTree();
drawScatter();
drawProfile();

if (data.classes) {
  drawDoubts();
  drawPrototypeTable();
}
drawSpread();
if (data.outliers) drawOutliers();

prepareForPaper();
talkToParent();
