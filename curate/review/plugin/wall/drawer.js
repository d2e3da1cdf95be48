// The column beside the tiles.

import { assist } from "./assist.js";
import { balance } from "./balance.js";
import { matrix } from "./matrix.js";
import { changed, state } from "./state.js";

const DRAWERS = { assist, balance, matrix };

export const toggleDrawer = (name) => changed({ drawer: state.drawer === name ? null : name });
export const drawer = () => DRAWERS[state.drawer]?.();
