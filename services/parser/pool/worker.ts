import { parseCapture } from "../parse-capture.js";
import { serve } from "./serve.js";

serve(parseCapture);
