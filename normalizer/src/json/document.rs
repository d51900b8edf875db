//! A whole text read into a flat list of nodes, for callers that visit it in an order of their own.

use super::{Container, Error, Kind, Number, Reader, Span};

/// The memory of a [`Document`], kept between texts so that reading seldom allocates.
#[derive(Clone, Debug, Default)]
pub struct Storage {
    /// Every value in text order, each container before its items.
    nodes: Vec<Node>,
    /// The strings that had escapes, decoded.
    decoded: Vec<u8>,
}

#[derive(Clone, Copy, Debug)]
struct Node {
    /// Where the value starts in the text.
    offset: u32,
    /// The index of the first node that is not inside this one.
    next: u32,
    data: Data,
}

#[derive(Clone, Copy, Debug)]
enum Data {
    Literal(Option<bool>),
    Number(Number),
    /// A string value, or a key: an object's items are key, value, key, value.
    String(Span),
    Container(Container),
}

/// One well-formed JSON text.
#[derive(Clone, Copy, Debug)]
pub struct Document<'a> {
    source: &'a str,
    decoded: &'a str,
    nodes: &'a [Node],
}

/// A value in a [`Document`]. Its strings live as long as the text and the storage, `'a`.
#[derive(Clone, Copy, Debug)]
pub struct Value<'d, 'a> {
    document: &'d Document<'a>,
    index: usize,
}

/// A member of an object.
#[derive(Clone, Copy, Debug)]
pub struct Member<'d, 'a> {
    /// The key, decoded.
    pub key: &'a str,
    /// The value.
    pub value: Value<'d, 'a>,
}

impl Storage {
    /// Reads `source` from the byte at `start`. At most `depth` containers may be open at once.
    #[inline]
    pub fn read<'a>(
        &'a mut self,
        source: &'a str,
        start: usize,
        depth: usize,
    ) -> Result<Document<'a>, Error> {
        self.nodes.clear();
        self.decoded.clear();
        let mut reader = Reader::new(source.as_bytes(), start);
        self.value(&mut reader, depth)?;
        reader.finish()?;
        let decoded = super::decoded_text(&self.decoded);
        Ok(Document { source, decoded, nodes: &self.nodes })
    }

    /// `value = false / null / true / object / array / number / string`
    #[inline(always)]
    fn value(&mut self, reader: &mut Reader, depth: usize) -> Result<(), Error> {
        let kind = reader.peek()?;
        let offset = reader.offset();
        match kind {
            Kind::String => {
                let text = reader.string(&mut self.decoded)?;
                self.push(offset, Data::String(text));
            }
            Kind::Number => self.push(offset, Data::Number(reader.number()?)),
            Kind::Literal => self.push(offset, Data::Literal(reader.literal()?)),
            Kind::Container(container) => *reader = self.container(*reader, container, depth)?,
        }
        Ok(())
    }

    /// `object = "{" [ member *( "," member ) ] "}"`, `array = "[" [ value *( "," value ) ] "]"`
    fn container<'a>(
        &mut self,
        mut reader: Reader<'a>,
        container: Container,
        depth: usize,
    ) -> Result<Reader<'a>, Error> {
        let depth = reader.descend(depth)?;
        let index = self.nodes.len();
        self.push(reader.offset(), Data::Container(container));
        let mut more = reader.enter(container);
        while more {
            if container == Container::Object {
                let offset = reader.offset();
                let key = reader.key(&mut self.decoded)?;
                self.push(offset, Data::String(key));
            }
            self.value(&mut reader, depth)?;
            more = reader.advance(container)?;
        }
        self.nodes[index].next = self.nodes.len() as u32;
        Ok(reader)
    }

    #[inline(always)]
    fn push(&mut self, offset: usize, data: Data) {
        self.nodes.push(Node { offset: offset as u32, next: self.nodes.len() as u32 + 1, data });
    }
}

impl<'a> Document<'a> {
    /// The value that is the whole text.
    #[inline]
    pub fn root(&self) -> Value<'_, 'a> {
        Value { document: self, index: 0 }
    }

    /// The offset of the leftmost key that, decoded, repeats an earlier key of the same object.
    pub fn repeated_key(&self) -> Option<usize> {
        (0..self.nodes.len()).filter_map(|index| Value { document: self, index }.repeated_key()).min()
    }

    /// The RFC 6901 pointer to the innermost key or value that starts at or before `offset`.
    pub fn pointer(&self, offset: usize) -> String {
        let mut pointer = String::new();
        let mut value = self.root();
        loop {
            let step;
            (step, value) = if let Some(members) = value.members()
                && let Some(member) = members.take_while(|member| member.offset() <= offset).last()
            {
                (member.key.replace('~', "~0").replace('/', "~1"), member.value)
            } else if let Some(items) = value.items()
                && let Some((index, item)) =
                    items.take_while(|item| item.offset() <= offset).enumerate().last()
            {
                (index.to_string(), item)
            } else {
                return pointer;
            };
            pointer.extend(["/", &step]);
        }
    }
}

impl<'d, 'a> Value<'d, 'a> {
    #[inline(always)]
    fn node(self) -> &'a Node {
        &self.document.nodes[self.index]
    }

    /// Where the value starts in the text.
    #[inline]
    pub fn offset(self) -> usize {
        self.node().offset as usize
    }

    /// Whether it is `null`.
    #[inline]
    pub fn is_null(self) -> bool {
        matches!(self.node().data, Data::Literal(None))
    }

    /// Its value, if it is a boolean.
    #[inline]
    pub fn as_bool(self) -> Option<bool> {
        if let Data::Literal(value) = self.node().data { value } else { None }
    }

    /// Its token, if it is a number.
    #[inline]
    pub fn as_number(self) -> Option<Number> {
        if let Data::Number(number) = self.node().data { Some(number) } else { None }
    }

    /// Its nearest double, if it is a number.
    pub fn as_f64(self) -> Option<f64> {
        self.as_number().map(|number| number.to_f64(self.document.source))
    }

    /// Its decoded value, if it is a string.
    #[inline(always)]
    pub fn as_str(self) -> Option<&'a str> {
        let Data::String(span) = self.node().data else { return None };
        Some(&span.home(self.document.source, self.document.decoded)[span.range()])
    }

    /// Its items, if it is an array.
    #[inline]
    pub fn items(self) -> Option<impl Iterator<Item = Value<'d, 'a>> + Clone> {
        self.children(Container::Array)
    }

    /// Its members in text order, repeats included, if it is an object.
    #[inline(always)]
    pub fn members(self) -> Option<impl Iterator<Item = Member<'d, 'a>> + Clone> {
        let mut children = self.children(Container::Object)?;
        Some(std::iter::from_fn(
            #[inline(always)]
            move || Some(Member { key: children.next()?.as_str()?, value: children.next()? }),
        ))
    }

    #[inline(always)]
    fn children(self, container: Container) -> Option<impl Iterator<Item = Value<'d, 'a>> + Clone> {
        let Node { next: end, data, .. } = *self.node();
        let mut index = self.index + 1;
        matches!(data, Data::Container(found) if found == container).then_some(std::iter::from_fn(
            move || {
                let child = (index < end as usize).then_some(Value { index, ..self })?;
                index = child.node().next as usize;
                Some(child)
            },
        ))
    }

    #[inline]
    fn repeated_key(self) -> Option<usize> {
        /// Up to this many keys, comparing every pair is cheaper than a hash set.
        const FEW: usize = 12;
        let mut members = self.members()?;
        let mut few = [""; FEW];
        for count in 0..FEW {
            let member = members.next()?;
            if few[..count].contains(&member.key) {
                return Some(member.offset());
            }
            few[count] = member.key;
        }
        let mut seen: foldhash::HashSet<&str> = few.into_iter().collect();
        members.find(|member| !seen.insert(member.key)).map(Member::offset)
    }
}

impl Member<'_, '_> {
    /// Where the key starts in the text.
    #[inline]
    pub fn offset(self) -> usize {
        Value { index: self.value.index - 1, ..self.value }.offset()
    }
}
