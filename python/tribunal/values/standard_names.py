"""The standard names that a case may use. The bridge reads this very text, so it is the only list of them.

Nothing here may lead to a private name, a file or another module. Words are parted by spaces, and each is a
name. A line with parentheses is instead one name, with a way for the search to make such a value, in which a
built-in type stands for any value of that type.
"""

TABLE = """
abs all any ascii bin callable chr divmod enumerate filter hex isinstance issubclass map max min next
object oct ord pow reversed round slice sorted sum zip
bool bytearray bytes complex dict float frozenset int len list repr set str tuple
datetime.date datetime.datetime datetime.time datetime.timedelta decimal.Decimal fractions.Fraction
hash type pickle.dumps pickle.loads copy.copy copy.deepcopy contextlib.ExitStack functools.partial
ArithmeticError AssertionError AttributeError Exception IndexError KeyError LookupError OSError OverflowError
RuntimeError StopIteration TypeError ValueError ZeroDivisionError
operator.add operator.and_ operator.contains operator.eq operator.floordiv operator.ge operator.getitem
operator.gt operator.itemgetter operator.le operator.lt operator.mod operator.mul operator.ne operator.neg
operator.not_ operator.or_ operator.pow operator.sub operator.truediv operator.truth operator.xor
operator.abs operator.concat operator.countOf operator.delitem operator.index operator.indexOf operator.inv
operator.invert operator.is_ operator.is_not operator.length_hint operator.lshift operator.matmul operator.pos
operator.rshift operator.setitem operator.iadd operator.iand operator.iconcat operator.ifloordiv
operator.ilshift operator.imatmul operator.imod operator.imul operator.ior operator.ipow operator.irshift
operator.isub operator.itruediv operator.ixor functools.reduce
math.ceil math.floor math.isnan math.log math.sqrt math.trunc collections.namedtuple pathlib.PosixPath
format os.fspath
itertools.chain itertools.count itertools.cycle itertools.islice itertools.repeat
numpy.bool_ numpy.complex128 numpy.float32 numpy.int8 numpy.int16 numpy.int32 numpy.uint8 numpy.uint16
numpy.uint32 numpy.uint64 numpy.array
iter(list)
range(int)
range(int, int, int)
memoryview(bytes)
memoryview(bytearray)
memoryview(bytes)[::2]
io.BytesIO(bytes)
io.StringIO(str)
pathlib.Path(str)
pathlib.PurePath(str)
pathlib.PurePosixPath(str)
pathlib.PureWindowsPath(str)
uuid.UUID(int=int)
re.compile(str)
array.array('B', bytes)
array.array('d', [float, float])
array.array('q', [int, int, int])
collections.Counter(str)
collections.OrderedDict(dict)
collections.UserDict(dict)
collections.defaultdict(list, dict)
collections.deque(list)
types.MappingProxyType(dict)
numpy.float64(float)
numpy.int64(int)
"""

TEMPLATED = {line.partition("(")[0] for line in TABLE.splitlines() if "(" in line}
NAMES = TEMPLATED.union(*(line.split() for line in TABLE.splitlines() if "(" not in line))
