// The choices and checks of the options that several commands take.
export { TIME_UNITS } from "../formats/dataset.js";
export { readOptionsOf } from "../formats/options.js";
export { DEVICES } from "../nn/device.js";
