// How each kind of column writes its values and marks an axis. Every column of the page gets:
//   text(value)   as in a table       rough(value)  as in a caption
//   ticks(low, high, count, isUpright)  pairs of a value and its text

import { abridged, add, data, textWidth, whole } from "./common.js";

const DAY = 86_400;
const TIME_UNITS = [
  ["days", DAY],
  ["h", 3600],
  ["min", 60],
  ["s", 1],
];

/** A cell's value. Four digits go without a comma, as they do in most tables. */
export function cell(value) {
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-6 || size >= 1e15)) return d3.format(".4~g")(value);
  return value.toLocaleString("en-US", { maximumSignificantDigits: 15, useGrouping: size >= 1e4 });
}

/** Three digits, or all before the point. */
const roughly = (value) => (Math.abs(value) >= 100 ? whole(value) : cell(Number(value.toPrecision(3))));
const clock = (minutes) => `${Math.floor(Math.round(minutes) / 60)}:${d3.format("02")(Math.round(minutes) % 60)}`;

export function asNumbers({ values = [] } = {}) {
  const isWhole = values.length > 0 && values.every((value) => value % 1 === 0);
  return {
    text: cell,
    rough: roughly,
    ticks(low, high, count) {
      const largest = Math.max(Math.abs(low), Math.abs(high));
      const most = isWhole ? Math.min(count, Math.max(high - low, 1)) : count;
      const format =
        largest >= 1e5 && high - low > largest / 50 ? d3.format("~s") : d3.tickFormat(low, high, most, ",~f");
      return d3.ticks(low, high, most).map((value) => [value, format(value)]);
    },
  };
}

function asYears(column) {
  const [numbers, text] = [asNumbers(column), d3.format("d")];
  return {
    ...numbers,
    text,
    ticks: (...range) => numbers.ticks(...range).map(([value]) => [value, text(value)]),
    rough: text,
  };
}

/** The values are days since 1970. */
function asDates({ values }) {
  const date = (days) => new Date(Math.round(days * DAY) * 1000);
  const [day, minute] = ["", " %H:%M"].map((time) => (days) => d3.utcFormat(`%Y-%m-%d${time}`)(date(days)));
  const hasTimes = values.some((value) => value % 1);
  return {
    text: hasTimes ? minute : day,
    rough: hasTimes && d3.max(values) - d3.min(values) < 7 ? minute : day,
    ticks(low, high, count) {
      const ticks = d3.utcTicks(date(low), date(high), count);
      const step = ticks.length > 1 ? (ticks[1] - ticks[0]) / 1000 / DAY : 1;
      const format = d3.utcFormat(step > 360 ? "%Y" : step > 27 ? "%b %Y" : step >= 1 ? "%-d %b" : "%-d %b %H:%M");
      return ticks.map((tick) => [tick / 1000 / DAY, format(tick)]);
    },
  };
}

/** The values are seconds. `write` takes them with the name and the size of a fitting unit. */
function asDurations(write = (seconds, name, size) => `${roughly(seconds / size)} ${name}`) {
  const unit = (seconds) => TIME_UNITS.find(([, size]) => Math.abs(seconds) >= 2 * size) ?? TIME_UNITS.at(-1);
  const text = (seconds) => write(seconds, ...unit(seconds));
  return {
    text,
    rough: text,
    ticks(low, high, count) {
      const [name, size] = unit(Math.max(high, -low));
      return d3.ticks(low / size, high / size, count).map((value) => [value * size, write(value * size, name, size)]);
    },
  };
}

function asHours() {
  const text = (hours) => clock(Math.floor(hours * 60 + 0.01) % 1440).padStart(5, "0");
  const ticks = (_low, _high, count) => d3.range(0, 24, count < 5 ? 6 : 3).map((hour) => [hour, text(hour)]);
  return { text, rough: text, ticks, levels: null, range: [0, 24] };
}

/** The values are places in `levels`. */
function asLevels({ kind, levels: all, values }) {
  // A category ends with a level for values that are rare or new, which may have no rows.
  const levels = kind === "cycle" ? all : all.slice(0, Math.max(d3.max(values) + 1 || 0, all.length - 1, 1));
  const labels = ["text", "prose"].includes(kind) ? all : abridged(all);
  return {
    levels,
    range: [-0.5, levels.length - 0.5],
    text: (code) => labels[code],
    ticks(_low, _high, count, isUpright) {
      const every = Math.ceil(levels.length / (count * (isUpright ? 5 : 2.4)));
      const names =
        kind === "cycle"
          ? levels.map((level) => level.slice(0, 3))
          : abridged(levels, isUpright ? 20 : Math.max(7, Math.floor((16 * count * every) / levels.length)));
      return d3.range(0, levels.length, every).map((code) => [code, names[code]]);
    },
  };
}

const KINDS = {
  number: asNumbers,
  element: asNumbers,
  year: asYears,
  date: asDates,
  duration: () => asDurations(),
  span: () => asDurations((seconds) => clock(seconds / 60)),
  hour: asHours,
  cycle: asLevels,
  category: asLevels,
  text: asLevels,
  prose: asLevels,
};

const allTitles = [
  ...[...data.features, ...data.columns].flatMap(({ name, column = name }) => [name, column]),
  ...(data.importances?.shares ?? []).map(([name]) => name),
];
const shortNames = new Map(d3.zip(allTitles, abridged(allTitles)));
export const shortName = (title) => shortNames.get(title) ?? abridged([title, ...allTitles])[0];

for (const feature of [...data.features, ...data.columns]) {
  const { name: title, column = title } = feature;
  const kind = KINDS[feature.kind](feature);
  Object.assign(feature, { levels: null }, kind, {
    title,
    name: shortName(title),
    column: shortName(column),
    text: (value) => (value === null ? "–" : kind.text(value)),
    // A table shows a date, and not also its weekday.
    whole: data.features.find((other) => other.title === column && other.kind === "date") ?? feature,
  });
}

/** `marks` are pairs of a place in pixels and its text. Where texts would touch, the later is left out. */
export function drawAxis(parent, side, ends, all) {
  const marks = [];
  for (const [place, text] of all) {
    const [last, before] = marks.at(-1) ?? [-Infinity, ""];
    if (side !== d3.axisBottom || place - last > 3.2 * (textWidth(text) + textWidth(before))) marks.push([place, text]);
  }
  const axis = side(d3.scaleIdentity(ends))
    .tickValues(marks.map(([place]) => place))
    .tickFormat((_, at) => marks[at][1]);
  return add(parent, "g.axis").call(axis.tickSize(4).tickSizeOuter(0));
}

/** The values' range, less the few wild ones that would squeeze all others into a corner. */
export function usualRange(values, tail) {
  const sorted = Float64Array.from(values.filter((value) => value !== null)).sort();
  if (!sorted.length) return [0, 1];
  const [low, high] = [tail, 1 - tail].map((p) => d3.quantileSorted(sorted, p));
  const reach = (high - low) * 0.7 || Infinity;
  const [first, last] = d3.extent(sorted.filter((v) => v >= low - reach && v <= high + reach));
  const room = Math.abs(first) / 100 || 1;
  return first < last ? [first, last] : [first - room, last + room];
}
