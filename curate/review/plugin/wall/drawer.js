// The column beside the tiles.

import { balance } from "./balance.js";
import { matrix } from "./matrix.js";
import { changed, state } from "./state.js";

const DRAWERS = { balance, matrix };

export const toggleDrawer = (name) => changed({ drawer: state.drawer === name ? null : name });
export const drawer = () => DRAWERS[state.drawer]?.();
