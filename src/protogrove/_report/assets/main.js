// The page from top to bottom.

import { drawCards } from "./cards.js";
import { data } from "./common.js";
import { drawCutControl } from "./cut.js";
import { talkToParent } from "./frame.js";
import { drawDoubts, drawPrototypeTable, drawQuality } from "./labels.js";
import { followScheme, prepareForPaper } from "./media.js";
import { drawProfile } from "./profile.js";
import { drawScatter } from "./scatter.js";
import { drawSpread } from "./spread.js";
import { drawOutliers } from "./tables.js";
import { drawTree } from "./tree.js";
import { drawMaps } from "./umatrix.js";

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
