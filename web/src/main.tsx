import { Catalog } from "./shell/Catalog";
import { start } from "./shell/start";

start(<Catalog />);
