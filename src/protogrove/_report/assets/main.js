// The page from top to bottom.

drawCards();
if (data.classes) drawQuality();
if (data.map) drawMaps();

drawCutControl();
drawTree();
drawScatter();
drawProfile();

if (data.classes) {
  drawDoubts();
  drawPrototypeTable();
}
drawSpread();
if (data.outliers) drawOutliers();
